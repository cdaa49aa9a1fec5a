//! The engine as a program of its own, for an application that does not link it.

fn main() -> std::process::ExitCode {
    sr_script::Engine::embedded();
    eprintln!("this program runs scripts for another, which starts it with `Engine::program`");
    std::process::ExitCode::from(2)
}
