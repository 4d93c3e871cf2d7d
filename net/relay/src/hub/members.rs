//! A room's clients, and when each is sent what is queued for it.

use std::collections::VecDeque;

use slab::Slab;
use sync_core::wire::Transmit;
use sync_core::wire::internal::BatchWriter;

use super::ClientId;

pub(super) type Outbox = VecDeque<(ClientId, Transmit)>;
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
struct Member {
    client: ClientId,
    writer: BatchWriter,
    budget: SendBudget,
}

impl Member {
    fn flush(&mut self, outbox: &mut Outbox) {
        outbox.extend(self.writer.flush().map(|transmit| (self.client, transmit)));
    }
}

#[derive(Debug, Default)]
pub(super) struct Members {
    members: Slab<Member>,
    /// Those whose queue was empty until something was written to it. Any other queue is waiting for a tick.
    newly_queued: Vec<MemberKey>,
}

impl Members {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn client(&self, key: MemberKey) -> ClientId {
        self.members[key].client
    }

    pub fn add(&mut self, client: ClientId, writer: BatchWriter) -> MemberKey {
        self.members.insert(Member { client, writer, budget: SendBudget { spent_through: i64::MIN } })
    }

    pub fn remove(&mut self, key: MemberKey) {
        self.members.remove(key);
    }

    /// The queue of one member.
    pub fn writer(&mut self, key: MemberKey) -> &mut BatchWriter {
        let writer = &mut self.members[key].writer;
        self.newly_queued.extend(writer.is_empty().then_some(key));
        writer
    }

    pub fn write_to_all(&mut self, except: Option<MemberKey>, write: impl Fn(&mut BatchWriter)) {
        for (key, member) in self.members.iter_mut().filter(|&(key, _)| Some(key) != except) {
            self.newly_queued.extend(member.writer.is_empty().then_some(key));
            write(&mut member.writer);
        }
    }

    pub fn has_newly_queued(&self) -> bool {
        !self.newly_queued.is_empty()
    }

    pub fn flush_newly_queued(&mut self, tick: i64, outbox: &mut Outbox) {
        for key in self.newly_queued.drain(..) {
            if let Some(member) = self.members.get_mut(key)
                && !member.writer.is_empty()
                && member.budget.try_spend(tick)
            {
                member.flush(outbox);
            }
        }
    }

    /// Call it at the start of a tick, when every member has a token.
    pub fn flush_all(&mut self, tick: i64, outbox: &mut Outbox) {
        self.newly_queued.clear();
        for (_, member) in self.members.iter_mut().filter(|(_, member)| !member.writer.is_empty()) {
            member.budget.try_spend(tick);
            member.flush(outbox);
        }
    }

    /// Ignores the budget, for a client that has just joined or is about to be disconnected.
    pub fn flush_now(&mut self, key: MemberKey, outbox: &mut Outbox) {
        self.members[key].flush(outbox);
    }
}
