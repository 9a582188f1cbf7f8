fn main() -> std::process::ExitCode {
    dsh_worktrees::cli::main()
}
