"""The method of Gaudrie, Le Riche, Picheny, Enaux and Herbert (arXiv:1908.11272).

Notation: a point (k,) holds a design's k axes, which are the leading modes and then the columns of
u that the shape does not show. A wanted point need not be the point of any design.
"""
