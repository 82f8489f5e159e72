"""The Double Transition Model: states, their graph, and the dMDP derived from it."""
