"""Statistics: the estimate, the test against chance, the controls and the tests of taxa."""
