"""Running a solver: trial folders, supervised processes and the back ends that place them.

Nothing is imported here, so that the supervisor of each run starts without NumPy.
"""
