"""The JSON records of LYiHub/liars-bar-llm."""
