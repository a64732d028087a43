fn main() -> std::process::ExitCode {
    tfsession::internals::main()
}
