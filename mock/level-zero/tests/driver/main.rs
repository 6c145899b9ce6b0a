//! The simulated driver as a C program sees it: its tables, its order of commands and its findings.

mod bugs;
mod order;
mod rig;
mod tables;
