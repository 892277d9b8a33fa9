//! The `kinora` command.

fn main() -> std::process::ExitCode {
    kinora::cli::main()
}
