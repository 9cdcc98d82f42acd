"""From a snapshot to a report, in worker processes, and no more work than an edit needs.

A keystroke changes one function, so checking the whole file again would make the cost grow with the file. Instead the
results of each function are kept, and only a slice of the file is compiled.

Terms:
- *Results* are what the areas return for one configuration (`results`). Each item has an *owner*, a function.
- A *checkpoint* is the results for one text of a document, with its declaration index (`history`).
- A *slice* is the text cut down to the functions that an edit *affects*, and to what they need (`slices`). Its results
  replace theirs, and the others move with their lines (`merging`).
- A *report* is the results of all configurations as the user sees them (`assembly`, `selection`).
- A *worker* is a process that runs *jobs*, since native code may abort (`worker`, `pool`, `scheduler`).
"""
