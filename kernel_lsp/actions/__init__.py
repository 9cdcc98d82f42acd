"""What changes or produces files.

A check only reads, and runs at each edit. An *action* runs when the user asks for it: it applies fixes, writes a
*manifest* (the record of what a file specializes), previews a specialization, links built-ins or converts bytecode.
"""
