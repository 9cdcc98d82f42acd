"""The subjects that are checked, each with its facts, its explanations and its rules.

The engine knows none of them by name, so each can change alone. An *area* is a package that works out *facts* about a
file. Its *rules* read those and give findings, and its *table* is the plain data that hovers, hints and `inspect` show.
"""
