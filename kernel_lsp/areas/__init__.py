"""The subjects that are checked, each with its facts, its explanations and its rules."""
