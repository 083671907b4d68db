//! Devices at work for any number of search threads.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

use moku_games::Variant;
use moku_infer::Devices;

use crate::client::Client;
use crate::queue::{Gauges, Queue, Sizes};

/// The lanes of some devices, which serve [`Client`]s until this is dropped.
pub struct Pipeline {
    queue: Arc<Queue>,
    lanes: Vec<JoinHandle<()>>,
}

impl Pipeline {
    /// Starts a thread for each lane.
    pub fn start(variant: &Variant, devices: Devices, sizes: Sizes) -> Self {
        let (queue, mut lanes) = (Arc::new(Queue::new(variant, devices.len(), sizes)), Vec::new());
        for (device, accelerators) in devices.into_iter().enumerate() {
            for accelerator in accelerators {
                let queue = queue.clone();
                lanes.push(std::thread::spawn(move || queue.run_lane(device, accelerator)));
            }
        }
        Self { queue, lanes }
    }

    /// A way in, for one thread.
    pub fn client(&self) -> Client {
        Client::new(self.queue.clone())
    }

    /// How the games are divided.
    pub fn sizes(&self) -> Sizes {
        self.queue.sizes
    }

    /// Call this when the devices have new weights.
    pub fn forget_answers(&self) {
        self.queue.edition.fetch_add(1, Relaxed);
    }

    /// The sums since the last call.
    pub fn take_gauges(&self) -> Gauges {
        self.queue.take_gauges()
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.queue.close();
        self.lanes.drain(..).for_each(|lane| drop(lane.join()));
    }
}
