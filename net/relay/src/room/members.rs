//! A room's clients, and when each is sent what is queued for it.

use slab::Slab;
use sync_core::wire::Transmit;
use sync_core::wire::internal::{Capabilities, Frame};

use super::send_queue::{SendQueue, SharedFrame};
use crate::ClientId;
use crate::context::Outbox;

pub(super) type MemberKey = usize;

/// How many tokens a client can save up. This holds one sender's burst of five messages, and one more for
/// the jitter on its link.
const MAX_BURST: i64 = 6;

/// A token bucket that gains one token at each tick. Sending a batch costs one.
///
/// A client with a token is sent news at once. One with none is sent everything together at the next tick,
/// which uses that tick's token, so a busy room costs the same as with a fixed send rate.
#[derive(Debug)]
struct SendBudget {
    /// The last tick whose token has been used.
    spent_through: i64,
}

impl SendBudget {
    fn try_spend(&mut self, tick: i64) -> bool {
        let has_token = self.spent_through < tick;
        if has_token {
            self.spent_through = self.spent_through.max(tick.saturating_sub(MAX_BURST)) + 1;
        }
        has_token
    }
}

#[derive(Debug)]
pub(super) struct Member {
    pub client: ClientId,
    pub capabilities: Capabilities,
    /// It is `None` once the connection has ended, while the player's last messages are being delivered.
    queue: Option<SendQueue>,
    budget: SendBudget,
}

impl Member {
    pub fn is_connected(&self) -> bool {
        self.queue.is_some()
    }

    fn has_batch(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| !queue.writer.is_empty())
    }

    fn flush(&mut self, outbox: &mut Outbox) {
        outbox
            .extend(self.queue.iter_mut().flat_map(SendQueue::flush).map(|transmit| (self.client, transmit)));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Activity {
    #[default]
    Idle,
    /// Something has been queued since the last tick.
    Active,
}

#[derive(Debug, Default)]
pub(super) struct Members {
    members: Slab<Member>,
    /// Those whose batch was empty until something was written to it. Any other batch is waiting for a tick.
    newly_queued: Vec<MemberKey>,
    activity: Activity,
}

impl Members {
    pub fn get(&self, key: MemberKey) -> &Member {
        &self.members[key]
    }

    pub fn queues(&self) -> impl Iterator<Item = (MemberKey, &SendQueue)> {
        self.members.iter().filter_map(|(key, member)| Some((key, member.queue.as_ref()?)))
    }

    pub fn add(&mut self, client: ClientId, capabilities: Capabilities, queue: SendQueue) -> MemberKey {
        let budget = SendBudget { spent_through: i64::MIN };
        self.members.insert(Member { client, capabilities, queue: Some(queue), budget })
    }

    /// Drops its queue, and ignores what is written to it from now on.
    pub fn disconnect(&mut self, key: MemberKey) {
        self.members[key].queue = None;
    }

    pub fn remove(&mut self, key: MemberKey) {
        self.members.remove(key);
    }

    /// Sets the limit of a member's stream. Returns whether anything has been waiting for that.
    pub fn raise_limit(&mut self, key: MemberKey, offset: u64) -> bool {
        self.members[key].queue.as_mut().is_some_and(|queue| {
            queue.limit = offset;
            queue.has_backlog()
        })
    }

    pub fn write(&mut self, key: MemberKey, write: impl FnOnce(&mut SendQueue)) {
        if let Some(queue) = &mut self.members[key].queue {
            self.newly_queued.extend(queue.writer.is_empty().then_some(key));
            self.activity = Activity::Active;
            write(queue);
        }
    }

    pub fn write_to_all(&mut self, except: Option<MemberKey>, write: impl Fn(&mut SendQueue)) {
        self.write_to_some(|key, _| Some(key) != except, write);
    }

    /// Queues a frame, in order with game messages, for every member who understands it.
    pub fn announce(&mut self, capability: Capabilities, frame: Frame) {
        let frame = SharedFrame::from(frame.to_stream());
        self.write_to_some(|_, has| has.has(capability), |queue| queue.push_message(&frame));
    }

    fn write_to_some(
        &mut self,
        wants: impl Fn(MemberKey, Capabilities) -> bool,
        write: impl Fn(&mut SendQueue),
    ) {
        for (key, member) in &mut self.members {
            if let Some(queue) = member.queue.as_mut().filter(|_| wants(key, member.capabilities)) {
                self.newly_queued.extend(queue.writer.is_empty().then_some(key));
                self.activity = Activity::Active;
                write(queue);
            }
        }
    }

    /// Sends one thing at once, apart from the batch and the budget.
    pub fn send_now(
        &mut self,
        key: MemberKey,
        outbox: &mut Outbox,
        make: impl FnOnce(&mut SendQueue) -> Option<Transmit>,
    ) {
        let member = &mut self.members[key];
        outbox.extend(member.queue.as_mut().and_then(make).map(|transmit| (member.client, transmit)));
        // A tick has to notice a client that sends pings and never reads the answers.
        if member.queue.as_ref().is_some_and(SendQueue::is_stream_full) {
            self.activity = Activity::Active;
        }
    }

    pub fn needs_tick(&self) -> bool {
        self.activity == Activity::Active
    }

    pub fn flush_newly_queued(&mut self, tick: i64, outbox: &mut Outbox) {
        for key in self.newly_queued.drain(..) {
            if let Some(member) = self.members.get_mut(key)
                && member.has_batch()
                && member.budget.try_spend(tick)
            {
                member.flush(outbox);
            }
        }
    }

    /// Call it at the start of a tick, when every member has a token.
    pub fn flush_all(&mut self, tick: i64, outbox: &mut Outbox) {
        self.newly_queued.clear();
        self.activity = Activity::Idle;
        for (_, member) in self.members.iter_mut().filter(|(_, member)| member.has_batch()) {
            member.budget.try_spend(tick);
            member.flush(outbox);
        }
    }

    /// Ignores the budget, for a client that has just joined, is catching up, or is about to be disconnected.
    pub fn flush_now(&mut self, key: MemberKey, outbox: &mut Outbox) {
        self.members[key].flush(outbox);
    }
}
