//! TensorBoard's event files. The writer in `tensorboard-rs` works on a thread of its own, loses what is
//! queued at exit and aborts the process on a full disk, so its records are written here directly.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use moku_base::cannot_write;
use ndarray::{Array3, ArrayView1, ArrayView2};
use protobuf::Message;
use tensorboard_proto::event::Event;
use tensorboard_proto::summary::Summary;
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary;

const BUCKETS: usize = 30;
const CELL_PIXELS: usize = 12;

pub(crate) struct EventFile {
    path: PathBuf,
    records: RecordWriter<BufWriter<File>>,
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl EventFile {
    pub fn create(directory: &Path) -> Result<Self> {
        let (time, salt) = (now().floor(), fastrand::u32(..));
        let path = directory.join(format!("events.out.tfevents.{time:.0}.moku.{salt:08x}"));
        let file = fs::create_dir_all(directory).and_then(|()| File::create(&path));
        let file = file.map_err(|error| cannot_write(&path, error))?;
        let mut events = Self { path, records: RecordWriter::new(BufWriter::new(file)) };
        let mut header = Event::new();
        header.set_file_version("brain.Event:2".into());
        events.write([header])?;
        Ok(events)
    }

    pub fn add(&mut self, step: u64, summaries: impl IntoIterator<Item = Summary>) -> Result<()> {
        self.write(summaries.into_iter().map(|summary| {
            let mut event = Event::new();
            event.set_step(step as i64);
            event.set_summary(summary);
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

/// There must be a value.
pub(crate) fn histogram(tag: &str, values: ArrayView1<f32>) -> Summary {
    let values = values.mapv(f64::from);
    let [least, most] = [f64::min, f64::max].map(|pick| values.fold(values[0], |a, &b| pick(a, b)));
    let (width, mut counts) = ((most - least) / BUCKETS as f64, [0.0; BUCKETS]);
    values.for_each(|value| counts[(((value - least) / width) as usize).min(BUCKETS - 1)] += 1.0);
    let limits: [f64; BUCKETS] = std::array::from_fn(|bucket| least + (bucket + 1) as f64 * width);
    let (count, squares) = (values.len() as f64, values.dot(&values));
    summary::histogram_raw(tag, least, most, count, values.sum(), squares, &limits, &counts)
}

/// A picture of a board's cells, by row from the top and column: black for 0, and white for the greatest share.
pub(crate) fn heat_map(tag: &str, shares: ArrayView2<f32>) -> Summary {
    let (most, (rows, columns)) = (shares.fold(f32::MIN_POSITIVE, |a, &b| a.max(b)), shares.dim());
    let (height, width) = (rows * CELL_PIXELS, columns * CELL_PIXELS);
    let pixels = Array3::from_shape_fn((height, width, 3), |(y, x, channel)| {
        let heat = (shares[[y / CELL_PIXELS, x / CELL_PIXELS]] / most).sqrt();
        (255.0 * (3.0 * heat - channel as f32)) as u8
    });
    // Whatever its documentation says, this takes interleaved RGB, and records the width as the height.
    let mut picture = summary::image(tag, &pixels.into_raw_vec_and_offset().0, &[3, width, height]);
    let image = picture.mut_value()[0].mut_image();
    (image.width, image.height) = (width as i32, height as i32);
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_holds_every_value_even_if_all_are_equal() {
        let of = |values: &[f32]| histogram("", values.into()).get_value()[0].get_histo().clone();
        let spread = of(&[30.0, 0.0, 0.5, 7.5]);
        assert_eq!(
            [spread.min, spread.max, spread.num, spread.sum, spread.sum_squares],
            [0.0, 30.0, 4.0, 38.0, 956.5]
        );
        let filled = spread.bucket_limit.into_iter().zip(spread.bucket).filter(|&(_, count)| count > 0.0);
        assert_eq!(Vec::from_iter(filled), [(1.0, 2.0), (8.0, 1.0), (30.0, 1.0)]);
        assert_eq!(of(&[2.0; 3]).bucket.iter().sum::<f64>(), 3.0);
    }
}
