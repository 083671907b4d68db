//! A stand-in for a GPU, with which the pipeline is measured and tested where there is none.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_games::Variant;
use moku_infer::{Accelerator, Devices, Hardware, RowShape, Weights};

const ANSWERS: usize = 61;
/// Random logits fall off with this scale from the best, which leaves some tens of moves worth searching.
const LOGIT_SCALE: f32 = 3.0;

/// Works on one batch at a time, in the order of arrival, for a fixed time plus a time for each position, and uses
/// no processor meanwhile. An answer is random, and the same for the same position. Clones are lanes of one device.
#[derive(Clone)]
pub struct SimulatedDevice {
    shape: RowShape,
    per_batch: Duration,
    per_position: Duration,
    answers: Arc<Vec<f32>>,
    /// When the last batch given will be finished, and the time spent on all by then.
    timetable: Arc<Mutex<(Instant, Duration)>>,
}

impl SimulatedDevice {
    /// With two times of zero it is a free evaluator.
    pub fn new(variant: &Variant, per_batch: Duration, per_position: Duration) -> Self {
        let (shape, mut rng) = (RowShape::of(variant), fastrand::Rng::with_seed(0));
        let mut answers = Vec::new();
        for _ in 0..ANSWERS {
            answers.extend((0..shape.actions).map(|_| -LOGIT_SCALE * (1.0 - rng.f32()).ln()));
            let weights: Vec<f32> = (0..shape.chances).map(|_| 1.0 + rng.f32()).collect();
            answers.extend(weights.iter().map(|weight| weight / weights.iter().sum::<f32>()));
        }
        let timetable = Arc::new(Mutex::new((Instant::now(), Duration::ZERO)));
        Self { shape, per_batch, per_position, answers: Arc::new(answers), timetable }
    }

    /// Its two lanes, as a GPU has.
    pub fn lanes(&self) -> Devices {
        vec![vec![Box::new(self.clone()), Box::new(self.clone())]]
    }

    /// The time that it has worked so far.
    pub fn busy(&self) -> Duration {
        let (free_at, booked) = *self.timetable.lock().expect("nothing panics under this lock");
        booked.saturating_sub(free_at.saturating_duration_since(Instant::now()))
    }
}

impl Hardware for SimulatedDevice {
    fn load(&self, _: &Weights, _: &Variant) -> Result<Option<Devices>> {
        Ok(Some(self.lanes()))
    }
}

impl Accelerator for SimulatedDevice {
    fn evaluate(&mut self, inputs: &[u8], outputs: &mut [f32]) -> Result<()> {
        let (shape, width) = (self.shape, self.shape.output());
        let cost = self.per_batch + self.per_position * (outputs.len() / width) as u32;
        let mut timetable = self.timetable.lock().expect("nothing panics under this lock");
        let finished = timetable.0.max(Instant::now()) + cost;
        *timetable = (finished, timetable.1 + cost);
        drop(timetable);

        for (input, output) in inputs.chunks(shape.input()).zip(outputs.chunks_mut(width)) {
            let mix = |hash: u64, &word| (hash ^ u64::from_le_bytes(word)).rotate_left(7);
            let hash = input.as_chunks().0.iter().fold(0, mix);
            output.copy_from_slice(&self.answers[(hash % ANSWERS as u64) as usize * width..][..width]);
        }
        std::thread::sleep(finished.saturating_duration_since(Instant::now()));
        Ok(())
    }
}
