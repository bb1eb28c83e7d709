"""Talking to language models on any OpenAI-compatible server. `openai` itself loads with the first request."""
