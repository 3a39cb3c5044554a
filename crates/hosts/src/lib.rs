//! Payloads, answers and config files of each agent host.
