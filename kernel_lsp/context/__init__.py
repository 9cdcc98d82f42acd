"""Finds what a file needs from its project in order to compile. Nothing of the project's is ever run.

Few kernels compile alone: their host pastes files together, passes macros and prints declarations. Users will not
write all that down, so it is inferred, and whatever stays unknown is said in a note and accuses nobody.

- A *need* is what an error asks for: a header, a name, a switch, a standard or an includer (`needs`).
- A *provider* is a file that can meet one. `providers` is the project's index of them.
- A *choice* meets one need, and a *configuration* is a set of choices (`choices`). A *move* adds some (`moves`).
- A *guess* is a choice that nothing in the project gives (`guesses`).

`opening` is the way in. It takes the steps that need only text, and then `inference` runs the `search` or replays its
last result. `conclusion` says what is left in doubt. `switched_off` and `embedded` give the further units of a file.
"""
