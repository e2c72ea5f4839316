//! The `gridbench` command.

fn main() -> std::process::ExitCode {
    gridbench::Harness::new().main()
}
