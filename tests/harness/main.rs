//! End-to-end tests of `run`, `generate`, `solve`, `check`, `list` and `stress`, with real processes.

mod answers;
mod checkers;
mod commands;
mod compilers;
mod counts;
mod datasets;
mod files;
mod folders;
mod machine;
mod mistakes;
mod own_files;
mod own_programs;
mod packages;
mod processes;
mod recipes;
mod repository;
mod resume;
mod runs;
mod solving;
mod store;
mod stress;
mod stress_tasks;
mod support;
mod tasks;
mod worst;
