//! One room under a lock of its own, which its clients' tasks, its timer and the program's threads take.

use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use sync_core::LocalTime;
use sync_core::wire::internal::{Capabilities, Frame, RelayAddress};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};

use super::cluster::{Claim, moved_to};
use super::connection::{ConnectionHandle, Dispatcher};
use super::shared::{Phase, Shared};
use crate::admission::{Connection, Ticket};
use crate::context::{Context, Rejection};
use crate::room::Room;
use crate::{PublishError, lock};

/// A server publishes its entities one call at a time. Waiting this long puts them in one batch, where sending
/// each at once would use up every watcher's budget.
const PUBLISH_DELAY_MS: f64 = 1.0;
/// A room is closed after this long if the client that opened it never arrives.
const FIRST_ARRIVAL_MS: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    /// The cluster's directory has not said that the room is ours. With no cluster, that does not matter.
    Unclaimed,
    Claimed,
    /// It is no longer in the table. Whoever still finds it must open another.
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Timer {
    Idle,
    At(LocalTime),
    Ended,
}

struct Core {
    room: Room,
    dispatcher: Dispatcher,
    status: Status,
    timer: Timer,
    /// The revision of the room that the cluster was last told of.
    reported_revision: Option<u64>,
}

pub(super) struct SharedRoom {
    name: String,
    core: Mutex<Core>,
    unlocked: Notify,
    timer: watch::Sender<Timer>,
}

/// The fields are dropped in order, so a waiting task is woken only once the lock is free.
struct Guard<'a> {
    core: MutexGuard<'a, Core>,
    _wake: WakeOnDrop<'a>,
}

struct WakeOnDrop<'a>(&'a Notify);

impl Drop for WakeOnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

/// A client that is ready to join.
pub(super) struct Newcomer {
    pub connection: Connection,
    pub ticket: Ticket,
    pub handle: ConnectionHandle,
}

impl SharedRoom {
    pub fn open(name: &str, shared: &Arc<Shared>) -> Arc<Self> {
        let room =
            Arc::new(Self::new(name, Status::Unclaimed, Timer::At(shared.now() + FIRST_ARRIVAL_MS), shared));
        shared.runtime.spawn(room.clone().run_timer(shared.clone()));
        room
    }

    /// It stands in for a room that does not exist, and gives the errors that an empty one does.
    pub fn missing(name: &str, shared: &Shared) -> Self {
        Self::new(name, Status::Closed, Timer::Ended, shared)
    }

    fn new(name: &str, status: Status, timer: Timer, shared: &Shared) -> Self {
        let mut dispatcher = Dispatcher::default();
        let room = Room::new(name, &dispatcher.context(shared));
        let core = Mutex::new(Core { room, dispatcher, status, timer, reported_revision: None });
        Self { name: name.into(), core, unlocked: Notify::new(), timer: watch::Sender::new(timer) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn lock(&self) -> Guard<'_> {
        Guard { core: lock(&self.core), _wake: WakeOnDrop(&self.unlocked) }
    }

    fn try_lock(&self) -> Option<Guard<'_>> {
        let core = match self.core.try_lock() {
            Ok(core) => core,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(Guard { core, _wake: WakeOnDrop(&self.unlocked) })
    }

    /// A task gives up its thread while the room is busy. If it blocked, one heavy room's clients could occupy
    /// every thread, and all other rooms would wait.
    async fn with_core<T>(&self, call: impl FnOnce(&mut Core) -> T) -> T {
        loop {
            if let Some(mut guard) = self.try_lock() {
                return call(&mut guard.core);
            }
            self.unlocked.notified().await;
        }
    }

    pub async fn read<T>(&self, call: impl FnOnce(&Room) -> T) -> T {
        self.with_core(|core| call(&core.room)).await
    }

    pub async fn is_claimed(&self) -> bool {
        self.with_core(|core| core.status == Status::Claimed).await
    }

    /// Calls the room, and then sends everything that it has to send.
    pub async fn change<T>(&self, shared: &Shared, call: impl FnOnce(&mut Room, &mut Context) -> T) -> T {
        self.with_core(|core| self.change_and_poll(core, shared, call)).await
    }

    fn change_and_poll<T>(
        &self,
        core: &mut Core,
        shared: &Shared,
        call: impl FnOnce(&mut Room, &mut Context) -> T,
    ) -> T {
        let context = &mut core.dispatcher.context(shared);
        let result = core.room.change(context, call);
        let tick_started = core.room.next_tick().filter(|&at| at <= context.now).map(|_| Instant::now());
        core.room.change(context, Room::poll);
        self.settle(core, None, shared);
        tick_started
            .into_iter()
            .for_each(|started| shared.metrics.tick_seconds.observe(started.elapsed().as_secs_f64()));
        result
    }

    /// Calls the room for the program that embeds the relay, and leaves the batches to the timer.
    pub fn change_for_program<T>(
        &self,
        shared: &Shared,
        call: impl FnOnce(&mut Room, &mut Context) -> T,
    ) -> T {
        self.publish(&mut self.lock().core, shared, call)
    }

    pub fn read_for_program<T>(&self, call: impl FnOnce(&Room) -> T) -> T {
        call(&self.lock().core.room)
    }

    /// It is `None` if the room has just closed.
    pub fn spawn(&self, id: &str, shared: &Shared) -> Option<Result<(), PublishError>> {
        let core = &mut *self.lock().core;
        (core.status != Status::Closed)
            .then(|| self.publish(core, shared, |room, context| room.spawn(id, context)))
    }

    fn publish<T>(
        &self,
        core: &mut Core,
        shared: &Shared,
        call: impl FnOnce(&mut Room, &mut Context) -> T,
    ) -> T {
        let result = core.room.change(&mut core.dispatcher.context(shared), call);
        let soon = shared.now() + PUBLISH_DELAY_MS;
        let wake_by = if let Timer::At(at) = core.timer
            && at < soon
        {
            at
        } else {
            soon
        };
        self.settle(core, Some(wake_by), shared);
        result
    }

    /// Hands out what a call produced, and then sets the timer or closes the room.
    fn settle(&self, core: &mut Core, wake_by: Option<LocalTime>, shared: &Shared) {
        core.dispatcher.dispatch(shared);
        if core.status == Status::Closed {
            return;
        }
        let timer = if core.room.is_empty() {
            core.status = Status::Closed;
            shared.forget_room(&self.name);
            Timer::Ended
        } else {
            let times = core.room.next_tick().into_iter().chain(wake_by);
            times.reduce(|a, b| if a < b { a } else { b }).map_or(Timer::Idle, Timer::At)
        };
        if std::mem::replace(&mut core.timer, timer) != timer {
            self.timer.send_replace(timer);
        }
        let revision = core.room.revision();
        if let Some(cluster) = &shared.cluster
            && (core.reported_revision.replace(revision) != Some(revision) || timer == Timer::Ended)
        {
            cluster.room_changed(&self.name);
        }
    }

    async fn run_timer(self: Arc<Self>, shared: Arc<Shared>) {
        let mut timer = self.timer.subscribe();
        loop {
            let wake = match *timer.borrow_and_update() {
                Timer::Idle => None,
                Timer::At(at) => Some(shared.instant(at)),
                Timer::Ended => return,
            };
            tokio::select! {
                _ = timer.changed() => {}
                () = sleep_until(wake.unwrap_or_else(Instant::now)), if wake.is_some() => self.change(&shared, |_, _| ()).await,
            }
        }
    }

    /// The newcomer is given back if the room has closed, or if the directory must be asked first.
    pub async fn join(
        &self,
        newcomer: Box<Newcomer>,
        claim: Option<Claim>,
        shared: &Shared,
    ) -> Result<(), Box<Newcomer>> {
        self.with_core(|core| {
            let needs_claim = core.status == Status::Unclaimed && shared.cluster.is_some();
            if core.status == Status::Closed || (needs_claim && claim.is_none()) {
                return Err(newcomer);
            }
            core.status = Status::Claimed;
            let Newcomer { connection, ticket, handle } = *newcomer;
            core.dispatcher.add(connection.client, handle);
            self.change_and_poll(core, shared, |room, context| {
                // This is checked under the lock, so that nobody gets in behind a stop.
                if shared.phase() == Phase::Stopping {
                    context.refuse(connection.client, connection.address, &Rejection::stopping());
                    return;
                }
                claim
                    .and_then(|Claim(stored)| stored)
                    .iter()
                    .for_each(|stored| room.restore_properties(stored, context));
                let (client, capabilities) = (connection.client, ticket.capabilities);
                room.join(connection, ticket, context);
                if let Some(cluster) =
                    shared.cluster.as_ref().filter(|_| capabilities.has(Capabilities::REDIRECTS))
                {
                    room.send_to(client, Frame::Relays(&cluster.other_relays()), context);
                }
            });
            Ok(())
        })
        .await
    }

    /// The directory has confirmed that the room is ours.
    pub async fn confirm(&self, Claim(stored): Claim, shared: &Shared) {
        self.with_core(|core| {
            if core.status == Status::Unclaimed && !core.room.is_empty() {
                core.status = Status::Claimed;
                self.change_and_poll(core, shared, |room, context| {
                    stored.iter().for_each(|stored| room.restore_properties(stored, context));
                });
            }
        })
        .await;
    }

    /// Redirects the room's players to its new relay, or tells them that this one is stopping.
    pub async fn send_everyone_away(&self, new_home: Option<&RelayAddress>, shared: &Shared) {
        // A client that cannot follow a redirect comes back to this address, where a successor may listen.
        let why = |capabilities: Capabilities| match new_home {
            Some(relay) if capabilities.has(Capabilities::REDIRECTS) || shared.phase() == Phase::Serving => {
                moved_to(relay)
            }
            _ => Rejection::stopping(),
        };
        self.with_core(|core| {
            if core.status == Status::Claimed {
                core.status = Status::Unclaimed;
            }
            self.change_and_poll(core, shared, |room, context| {
                if let Some(relay) = new_home {
                    room.send_to_all(Capabilities::REDIRECTS, Frame::Redirect(&relay.encode()), context);
                }
                room.close(why, context);
            });
        })
        .await;
    }
}
