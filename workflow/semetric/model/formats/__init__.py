"""Models to and from each stored format.

Every stored name is spelt out here, so that renaming an attribute elsewhere cannot change a format.
"""
