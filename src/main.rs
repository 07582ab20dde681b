fn main() -> std::process::ExitCode {
    vrlab::cli::main()
}
