"""Runs one work-group of a flattened function in lockstep, with NumPy, and records the faults that it witnesses.

A proof for all launches needs annotations and a solver. One concrete run needs neither, takes milliseconds, and names
the two threads that collide. The package knows LLVM IR and no source language: its caller says what each built-in does.

Terms:
- A *lane* is one thread. A value has a number for each lane, or one for all (`values`).
- What comes from memory that we do not have is *unknown*. It carries a hash of its origin, so that equal values are
  still seen to be equal, and at times a *spread*: the numbers that it can be (`spreads`).
- A *scenario* is what we *chose* for a run: arguments, the group's place, the outcome of tests on data (`scenario`).
  A value's *taint* says which choices it rests on.
- Lanes that branch on unknown data run both arms. There they are not *sure*, and what they do is no witness (`lanes`).
- A *region* is one array or buffer (`regions`), and a *site* is an instruction (`program`).
- An *epoch* is the time between two barriers. Its accesses are logged, and searched for races at its end (`races`).
- A *step* is one instruction for all lanes. Loops are *cut* by a budget of steps, so results repeat (`machine`).
"""
