"""Problems and maps over index sets. Python runs once, to build trees; the trees are what runs and is proved."""
