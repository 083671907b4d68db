//! TensorBoard's event files. The writer in `tensorboard-rs` works on a thread of its own, loses what is
//! queued at exit and aborts the process on a full disk, so its records are written here directly.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use moku_base::cannot_write;
use protobuf::Message;
use tensorboard_proto::event::Event;
use tensorboard_rs::record_writer::RecordWriter;

pub(crate) struct EventFile {
    path: PathBuf,
    records: RecordWriter<BufWriter<File>>,
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl EventFile {
    pub fn create(directory: &Path) -> Result<Self> {
        let path = directory.join(format!(
            "events.out.tfevents.{:.0}.moku.{:08x}",
            now().floor(),
            fastrand::u32(..)
        ));
        let file = fs::create_dir_all(directory).and_then(|()| File::create(&path));
        let file = file.map_err(|error| cannot_write(&path, error))?;
        let mut events = Self { path, records: RecordWriter::new(BufWriter::new(file)) };
        let mut header = Event::new();
        header.set_file_version("brain.Event:2".into());
        events.write([header])?;
        Ok(events)
    }

    pub fn add_scalars(&mut self, step: u64, scalars: &[(String, f64)]) -> Result<()> {
        self.write(scalars.iter().map(|(tag, value)| {
            let mut event = Event::new();
            event.set_step(step as i64);
            event.set_summary(tensorboard_rs::summary::scalar(tag, *value as f32));
            event
        }))
    }

    fn write(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let write = || {
            for mut event in events {
                event.set_wall_time(now());
                self.records.write(&event.write_to_bytes().map_err(std::io::Error::other)?)?;
            }
            self.records.flush()
        };
        write().map_err(|error| cannot_write(&self.path, error))
    }
}
