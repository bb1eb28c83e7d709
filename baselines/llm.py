"""The language-model agent. It is defined beside its client, because the text env also plays through it."""

from liarsarena.llm.agent import LLMAgent

__all__ = ["LLMAgent"]
