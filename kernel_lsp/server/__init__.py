"""The language server. Only this package imports pygls and lsprotocol.

It must answer at once and outlive a crash, so all analysis runs in a worker process. The *session* holds the open
*documents*, each with its latest report. A *view* is a command's result for the editor to show: a text, a diff or a
question.
"""
