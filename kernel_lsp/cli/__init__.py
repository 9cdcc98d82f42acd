"""The command line.

It brings the editor's checks to terminals and CI, and only renders the engine's reports. A *format* is one way to print
findings. A *baseline* lists the findings that a project has accepted, so that only new ones fail.
"""
