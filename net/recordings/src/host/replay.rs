//! Publishing a recording as if it were live.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use sync_core::acmi::{Error, Record, Speed, Timeline};

use super::Host;

/// Frames that are due within this of each other go out together.
const BATCH_WINDOW: Duration = Duration::from_millis(4);
const MAX_BATCH_RECORDS: usize = 4096;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

impl Host {
    /// Publishes a recording at its own pace, and blocks until its end, or until `go_on` says no. That
    /// is asked about 20 times a second. A second replay follows the first as a new episode.
    pub fn replay(
        &self,
        timeline: &Timeline,
        speed: Speed,
        mut go_on: impl FnMut() -> bool,
    ) -> Result<(), Error> {
        self.subscribers.lock().transcript.expect_new_episode();
        let (began, start) = (Instant::now(), timeline.start());
        let (mut batched, mut asked) = (0, began);
        let mut wait_until = |due: Duration| loop {
            if asked.elapsed() >= CANCEL_CHECK_INTERVAL {
                asked = Instant::now();
                if !go_on() {
                    return ControlFlow::Break(());
                }
            }
            let Some(wait) = due.checked_sub(began.elapsed()) else { return ControlFlow::Continue(()) };
            std::thread::sleep(wait.min(CANCEL_CHECK_INTERVAL));
        };
        let outcome = timeline.for_each_record(|record| {
            batched += 1;
            if let Record::Frame(at) = record {
                let due = Duration::from_secs_f64((at - start).max(0.0) / 1000.0 / speed.get());
                if due > began.elapsed() + BATCH_WINDOW || batched > MAX_BATCH_RECORDS {
                    self.subscribers.lock().flush();
                    batched = 0;
                    wait_until(due)?;
                }
            }
            self.subscribers.lock().transcript.push(&record);
            ControlFlow::Continue(())
        });
        self.subscribers.lock().flush();
        outcome
    }
}
