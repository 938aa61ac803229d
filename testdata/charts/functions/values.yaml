large: 20260314
awkward:
  a10: [yes, "yes", "", "1.0", 1.5, 1e21, null, {}, [], [[1]], "a: b", "# c", "2001-02-03", "1:30", "\t", "é😀"]
  a9: a sentence that is long enough to be folded where it passes the eightieth column of its line, and once more
  _b: "two\nlines\n"
  B: " it's led by a space, and it is long enough to be folded where it passes the eightieth column"
  c: "ends in \nspace, and so it needs double quotes, and it is long enough to be folded past the eightieth column"
