use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;
use moku_base::note;
use moku_serve::{Options, Server};

use crate::options::{DeviceOption, Seed, Threads, print};

#[derive(clap::Args)]
pub struct Args {
    /// A run to watch and play against, or a directory with balance reports
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// The game that the page starts with: an id or a .toml file [default: the run's, or else gomoku-freestyle]
    #[arg(long)]
    game: Option<String>,
    /// The port; 0 is any free one [default: 8055 if that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address or name to listen on. Whoever can reach it can use the page
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// Only print the page's address, and start no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    seed: Seed,
}

pub fn run(args: Args) -> Result<()> {
    let server = Server::bind(Options {
        host: args.host,
        port: args.port,
        game: args.game.as_deref().map(moku_arena::load_variant).transpose()?,
        directory: args.run,
        threads: args.threads.count(),
        hardware: Box::new(args.device.hardware()?),
        seed: args.seed.value(),
    })?;
    server.warning().into_iter().for_each(|warning| note!("warning: {warning}"));
    let url = server.url();
    print(format!("Moku is at {url} (Ctrl-C ends it)"))?;
    let has_desktop = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    if !args.no_open && has_desktop && std::io::stdout().is_terminal() {
        // The address is printed, so nothing is lost if this fails.
        std::thread::spawn(move || {
            Command::new("xdg-open").arg(url).stdout(Stdio::null()).stderr(Stdio::null()).status()
        });
    }
    server.run()
}
