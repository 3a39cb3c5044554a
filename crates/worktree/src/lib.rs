//! Finds the repository and Jackstay's state, and reads git's data.
