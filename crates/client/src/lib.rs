//! A typed client for the socket of `jackstay serve`.
