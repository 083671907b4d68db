//! The history of a run's scalars, from its TensorBoard files. Each file is read once, as it grows.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use protobuf::Message;
use tensorboard_proto::event::Event;
use tensorboard_proto::summary::Summary_Value;
use tensorboard_rs::masked_crc32c::masked_crc32c;

const MOST_POINTS: usize = 200;
const MOST_TAGS: usize = 200;
const MOST_RECORD_BYTES: u64 = 1 << 16;
/// Of each file in one call, so that a long run's history arrives over several.
const MOST_RECORDS: usize = 100_000;
/// A record is its length in 8 bytes, a checksum, its data and another checksum.
const HEADER_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;

#[derive(Default)]
pub struct Curves {
    bytes_read: HashMap<PathBuf, u64>,
    curves: BTreeMap<String, Curve>,
}

/// Means over ranges of steps, which double in width whenever there are too many.
#[derive(Default)]
struct Curve {
    shift: u32,
    /// The sums of steps and of values, and their number.
    sums: BTreeMap<u64, [f64; 3]>,
}

impl Curve {
    fn pour(&mut self, range: u64, sums: [f64; 3]) {
        self.sums.entry(range).or_default().iter_mut().zip(sums).for_each(|(total, part)| *total += part);
    }

    fn add(&mut self, step: u64, value: f64) {
        self.pour(step >> self.shift, [step as f64, value, 1.0]);
        while self.sums.len() > MOST_POINTS {
            self.shift += 1;
            std::mem::take(&mut self.sums).into_iter().for_each(|(range, sums)| self.pour(range >> 1, sums));
        }
    }

    fn points(&self) -> Vec<[f64; 2]> {
        self.sums.values().map(|[steps, values, count]| [steps / count, values / count]).collect()
    }
}

/// `None` at the end of the file, or at a record that is damaged or still being written, as in TensorBoard.
fn next_record(reader: &mut impl Read) -> Option<Vec<u8>> {
    let mut header = [0; HEADER_BYTES];
    reader.read_exact(&mut header).ok()?;
    let length =
        Some(u64::from_le_bytes(*header.first_chunk()?)).filter(|&length| length <= MOST_RECORD_BYTES)?;
    let mut data = vec![0; length as usize + CHECKSUM_BYTES];
    reader.read_exact(&mut data).ok()?;
    (data.split_off(length as usize) == masked_crc32c(&data).to_le_bytes()).then_some(data)
}

impl Curves {
    /// Pairs of a step and a value, by tag, with what is new in `folder`.
    pub fn refresh(&mut self, folder: &Path) -> BTreeMap<&str, Vec<[f64; 2]>> {
        // The run has been replaced.
        if self.bytes_read.keys().any(|path| !path.exists()) {
            *self = Self::default();
        }
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_file()) {
                self.read_on(entry.path());
            }
        }
        self.curves.iter().map(|(tag, curve)| (tag.as_str(), curve.points())).collect()
    }

    fn read_on(&mut self, path: PathBuf) -> Option<()> {
        let mut reader = BufReader::new(File::open(&path).ok()?);
        let offset = self.bytes_read.entry(path).or_default();
        reader.seek(SeekFrom::Start(*offset)).ok()?;
        for data in std::iter::from_fn(|| next_record(&mut reader)).take(MOST_RECORDS) {
            *offset += (HEADER_BYTES + data.len() + CHECKSUM_BYTES) as u64;
            let event = Event::parse_from_bytes(&data).unwrap_or_default();
            let is_scalar =
                |one: &&Summary_Value| one.has_simple_value() && one.get_simple_value().is_finite();
            for scalar in event.get_summary().get_value().iter().filter(is_scalar) {
                if self.curves.len() < MOST_TAGS || self.curves.contains_key(scalar.get_tag()) {
                    let curve = self.curves.entry(scalar.get_tag().into()).or_default();
                    curve.add(event.get_step().max(0) as u64, scalar.get_simple_value().into());
                }
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_is_thinned_and_keeps_its_shape() {
        let mut curve = Curve::default();
        (0..100_000).rev().for_each(|step| curve.add(step, 3.0 * step as f64 + 1.0));
        let points = curve.points();
        assert!((MOST_POINTS / 2..=MOST_POINTS).contains(&points.len()));
        assert!(points.iter().all(|[step, value]| (3.0 * step + 1.0 - value).abs() < 1e-6));
    }
}
