fn main() -> std::process::ExitCode {
    tfsession::cli::main()
}
