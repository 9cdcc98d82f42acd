"""What a specialization gains: the function through LLVM's optimizer, with and without its values.

Proteus compiles at run time, so nobody sees the code that it makes. The *subject* is the function that the user named,
and its *inputs* are the arguments and captures that can be given a value. `job.py` optimizes both versions, and
compares their *statistics*: how many instructions of each kind stand at each place in the source. Nothing is run.
"""
