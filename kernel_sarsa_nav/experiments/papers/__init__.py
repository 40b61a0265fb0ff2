"""The experiments of both papers, and how their claims compare with what is measured."""
