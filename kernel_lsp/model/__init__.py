"""The immutable data that every layer shares.

It passes between processes and into the cache, so it holds no native object. A *finding* is one rule's message at a
*span*, and a *report* is all that is known of a file. A *query* asks what a report cannot hold, such as a signature,
and gets an *answer*.
"""
