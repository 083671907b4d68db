use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::options::print;

#[derive(clap::Args)]
#[command(after_help = "For bash: moku completions bash > ~/.local/share/bash-completion/completions/moku")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // By way of memory, because `generate` panics when it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "moku", &mut script);
    print(String::from_utf8(script)?)
}
