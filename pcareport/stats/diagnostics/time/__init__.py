"""Rows in time: their order, their dependence, and the tests that allow for it."""
