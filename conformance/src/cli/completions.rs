//! `drygpu completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, Output};

pub(super) const EXAMPLES: &str = "Examples:
  source <(drygpu completions bash)   in ~/.bashrc
  source <(drygpu completions zsh)    in ~/.zshrc, after compinit
  drygpu completions fish | source    in ~/.config/fish/config.fish";

#[derive(clap::Args)]
pub(super) struct Options {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn run(options: &Options, output: &mut Output) -> Result<(), Exit> {
    // The generators offer hidden subcommands too, and panic if they cannot write.
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = clap::Command::new("drygpu").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut command, "drygpu", &mut script);
    output.print(String::from_utf8_lossy(&script))
}
