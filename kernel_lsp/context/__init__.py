"""Finds what a file needs from its project in order to compile. No code of the project is ever run.

Few kernels compile alone: their host program pastes files together, passes macros and generates declarations. Users
will not write all that down, so it is inferred. What stays unknown gets a note, and never causes a warning.

Terms:
- A *need* is what a compile error asks for: a header, a name, a switch, a standard or an includer (`needs`).
- A *switch* is a macro that an `#if` tests. An *includer* is the file that a header or a fragment is compiled inside.
- A *provider* is a file that can meet a need. `providers` is the project's index of them.
- A *choice* meets one need, and a *configuration* is a set of choices (`choices`). A *move* is one step of the search,
  which adds some choices (`moves`).
- A *guess* is a choice that nothing in the project gives, such as a *stand-in* value for a macro (`guesses`).

`opening` is the entry point. It takes the steps that need only text, and then `inference` runs the `search` or replays
its last result. `conclusion` marks what depends on a guess. `switched_off`, `architectures` and `embedded` give a
file's further configurations.
"""
