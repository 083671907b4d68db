//! Long work, and the Python functions that it needs as networks.
//!
//! The work runs on threads that never touch the interpreter. The caller's thread waits without the GIL, and wakes to
//! call a function or to look for Ctrl-C. So a function runs where its `no_grad` and its exceptions belong, and never
//! after the call has returned.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::anyhow;
use moku_base::input_error;
use moku_games::Variant;
use moku_infer::{Accelerator, Devices, RowShape};
use ndarray::Array4;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use crate::convert::{Result, floats, require};
use crate::variant::shape_of;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// Stands in for a logit of minus infinity.
const LEAST_LOGIT: f32 = -1e4;

/// A function's answer for each position of a batch.
struct Answer {
    logits: Vec<f32>,
    chances: Vec<f32>,
}

struct Batch {
    function: usize,
    shape: RowShape,
    planes: Array4<u8>,
    reply: Sender<Answer>,
}

enum Event {
    Batch(Batch),
    Done,
}

/// Tells that the work is done when it is dropped, as by a panic.
struct Farewell(Sender<Event>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.0.send(Event::Done);
    }
}

/// The functions, and the batches that wait for them. Drop it before their devices, which it then releases.
pub struct Callbacks {
    functions: Vec<Py<PyAny>>,
    sender: Sender<Event>,
    events: Mutex<Receiver<Event>>,
}

impl Default for Callbacks {
    fn default() -> Self {
        let (sender, events) = mpsc::channel();
        Self { functions: Vec::new(), sender, events: events.into() }
    }
}

impl Callbacks {
    /// A device on which `function` is the network. It answers only during [`Self::run`].
    pub fn device(&mut self, function: Py<PyAny>, variant: &Variant) -> Devices {
        let (shape, board, events) = (RowShape::of(variant), shape_of(variant), self.sender.clone());
        self.functions.push(function);
        vec![vec![Box::new(Lane { function: self.functions.len() - 1, shape, board, events })]]
    }

    /// Does `work`, whose flag is set once a function raises an exception or a signal does. That is then the result.
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&AtomicBool) -> anyhow::Result<T> + Send,
    ) -> Result<T> {
        let (stop, farewell, mut raised) = (&AtomicBool::new(false), Farewell(self.sender.clone()), Ok(()));
        let next =
            || self.events.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(BETWEEN_SIGNAL_CHECKS);
        let result = std::thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _farewell = farewell;
                work(stop)
            });
            loop {
                match py.detach(next) {
                    Ok(Event::Done) => break worker.join(),
                    Ok(Event::Batch(batch)) if raised.is_ok() => raised = self.answer(py, batch),
                    _ => {}
                }
                if raised.is_ok() {
                    raised = py.check_signals().map_err(Into::into);
                }
                stop.store(raised.is_err(), Relaxed);
            }
        });
        raised?;
        Ok(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }

    fn answer(&self, py: Python, Batch { function, shape, planes, reply }: Batch) -> Result<()> {
        let (count, RowShape { actions, chances, .. }) = (planes.dim().0, shape);
        let answer = self.functions[function].bind(py).call1((planes.into_pyarray(py),))?;
        let pair = answer.extract::<[Bound<PyAny>; 2]>();
        let [policy, value] =
            pair.map_err(|_| input_error!("the function must return a pair (policy, value)"))?;
        let ((policy_shape, logits), (value_shape, value)) = (floats(&policy)?, floats(&value)?);
        require!(
            policy_shape == [count, actions],
            "the function's policy has the shape {policy_shape:?}, and must have [{count}, {actions}]: a logit for \
             each position and action"
        );
        require!(
            logits.iter().all(|&logit| logit < f32::INFINITY),
            "the function's policy holds NaN or infinity"
        );
        require!(value.iter().all(|value| value.is_finite()), "the function's value holds NaN or infinity");
        let chances = if value_shape == [count, chances] {
            value.chunks(chances).flat_map(softmax).collect()
        } else {
            require!(
                chances == 3 && (value_shape == [count] || value_shape == [count, 1]),
                "the function's value has the shape {value_shape:?}, and must have [{count}, {chances}]: logits of \
                 each colour's win and of a draw. With two colours, [{count}] will do"
            );
            require!(
                value.iter().all(|value| value.abs() <= 1.0),
                "a single value is from -1 to 1; use tanh"
            );
            value.iter().flat_map(|value| [(1.0 + value) / 2.0, (1.0 - value) / 2.0, 0.0]).collect()
        };
        // Nobody listens once the work has stopped.
        let _ = reply.send(Answer { logits, chances });
        Ok(())
    }

    pub fn traverse(&self, visit: &PyVisit) -> std::result::Result<(), PyTraverseError> {
        self.functions.iter().try_for_each(|function| visit.call(function))
    }
}

/// Does work that needs no function, so that Ctrl-C stops it.
pub fn interruptible<T: Send>(
    py: Python,
    work: impl FnOnce(&AtomicBool) -> anyhow::Result<T> + Send,
) -> Result<T> {
    Callbacks::default().run(py, work)
}

pub fn softmax(logits: &[f32]) -> impl Iterator<Item = f32> {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let sum: f32 = logits.iter().map(|logit| (logit - top).exp()).sum();
    logits.iter().map(move |logit| (logit - top).exp() / sum)
}

struct Lane {
    function: usize,
    shape: RowShape,
    board: [usize; 3],
    events: Sender<Event>,
}

impl Accelerator for Lane {
    fn evaluate(&mut self, inputs: &[u8], outputs: &mut [f32]) -> anyhow::Result<()> {
        let (Self { function, shape, .. }, [planes, rows, columns]) = (&*self, self.board);
        let count = inputs.len() / shape.input();
        let (mut all, mut considered, mut scratch) =
            (Array4::zeros([count, planes, rows, columns]), Vec::new(), Vec::new());
        let each = all.as_slice_mut().expect("a new array is contiguous").chunks_mut(shape.planes);
        for (own, row) in each.zip(inputs.chunks(shape.input())) {
            let (by_cell, marks) = shape.read(row, &mut scratch);
            moku_features::gather_planes(by_cell, planes, own);
            considered.extend_from_slice(marks);
        }
        let (reply, answer) = mpsc::channel();
        let _ =
            self.events.send(Event::Batch(Batch { function: *function, shape: *shape, planes: all, reply }));
        let Answer { logits, chances } = answer.recv().map_err(|_| anyhow!("the function gave no answer"))?;

        let policies = logits.chunks(shape.actions).zip(considered.chunks(shape.actions));
        for ((row, (logits, marks)), chances) in
            outputs.chunks_mut(shape.output()).zip(policies).zip(chances.chunks(shape.chances))
        {
            let (policy, value) = row.split_at_mut(shape.actions);
            // A search normalises them itself, so it is enough that the best is 0.
            let marked =
                logits.iter().zip(marks).map(|(&logit, &mark)| if mark == 1 { logit } else { f32::MIN });
            let top = marked.fold(f32::MIN, f32::max);
            policy
                .iter_mut()
                .zip(logits)
                .for_each(|(own, logit)| *own = (logit - top).clamp(LEAST_LOGIT, 0.0));
            value.copy_from_slice(chances);
        }
        Ok(())
    }
}
