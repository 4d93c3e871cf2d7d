//! A relay's membership of a cluster: it keeps its lease, tells the directory of its rooms, and gives up
//! those that belong to another relay. Movement never passes through the directory.

mod config;
mod directory;

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use config::ClusterConfig;
pub use directory::DirectoryError;
pub(super) use directory::{Claim, Placement};
use directory::{Directory, ROOMS_PER_CALL, RoomRecord};
use sync_core::wire::Refusal;
use sync_core::wire::internal::{Capabilities, Frame, RelayAddress};
use tokio::time::sleep;

use super::shared::Shared;
use super::shared_room::SharedRoom;
use crate::context::Rejection;
use crate::{StartError, lock};

/// The lease in `directory.lua` lasts four of these.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Changes to a room are stored this often. A killed relay loses at most this much of its rooms' properties.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);
/// Every room is stored again after this many heartbeats, which is a third of the time that its record lasts.
const HEARTBEATS_PER_REFRESH: u32 = 20;

pub(super) fn moved_to(relay: &RelayAddress) -> Rejection {
    Rejection(Refusal::Moved, format!("the room is on another relay, at {}", relay.address))
}

pub(super) struct Cluster {
    pub directory: Directory,
    address: String,
    websocket_url: String,
    /// The rooms whose records are out of date.
    changed: Mutex<HashSet<String>>,
    /// The encoded addresses that clients are told of.
    other_relays: Mutex<Vec<u8>>,
}

impl Cluster {
    pub fn new(config: &ClusterConfig, udp: SocketAddr, tcp: Option<SocketAddr>) -> Result<Self, StartError> {
        let (address, websocket_url) = config.advertised(udp, tcp)?;
        let directory = Directory::new(&config.directory, &address)
            .map_err(|error| StartError::DirectoryUrl(error.to_string()))?;
        Ok(Self {
            directory,
            address,
            websocket_url,
            changed: Mutex::default(),
            other_relays: Mutex::default(),
        })
    }

    pub fn other_relays(&self) -> Vec<u8> {
        lock(&self.other_relays).clone()
    }

    pub fn room_changed(&self, name: &str) {
        lock(&self.changed).insert(name.into());
    }

    /// With no word from the directory no room is opened, since another relay may be running it.
    pub async fn place(&self, room: &str, can_move: bool) -> Result<Placement, Rejection> {
        let placement = self.directory.place(room, can_move).await.ok().flatten();
        placement.ok_or_else(|| {
            Rejection(Refusal::Unavailable, "it cannot find the room in its cluster's directory".into())
        })
    }

    /// Takes the first lease, and then keeps the directory up to date until the relay stops.
    pub async fn join(shared: Arc<Shared>) -> Result<(), DirectoryError> {
        let Some(cluster) = &shared.cluster else { return Ok(()) };
        cluster.heartbeat(&shared).await?;
        tokio::spawn(async move {
            let Some(cluster) = &shared.cluster else { return };
            tokio::select! {
                biased;
                () = shared.stopping() => {}
                () = cluster.keep_lease(&shared) => {}
                () = cluster.keep_records(&shared) => {}
            }
        });
        Ok(())
    }

    async fn keep_lease(&self, shared: &Shared) {
        let mut last_error = None;
        for count in 1_u32.. {
            sleep(HEARTBEAT).await;
            let error = self.heartbeat(shared).await.err();
            match (&last_error, &error) {
                (None, Some(error)) => {
                    tracing::error!(%error, "running rooms go on, but no other can be joined")
                }
                (Some(_), None) => tracing::info!("the cluster's directory answers again"),
                _ => {}
            }
            last_error = error;
            if count % HEARTBEATS_PER_REFRESH == 0 {
                self.check_every_room(shared);
            }
        }
    }

    async fn heartbeat(&self, shared: &Shared) -> Result<(), DirectoryError> {
        let own = RelayAddress {
            address: self.address.clone(),
            websocket_url: self.websocket_url.clone(),
            fingerprint: shared.identity.fingerprint(),
            browser_fingerprints: shared.identity.browser_fingerprints(),
        };
        let (was_known, mut relays) =
            self.directory.heartbeat(&own, shared.common.counters.players.get()).await?;
        // Another relay may have claimed our rooms meanwhile.
        if !was_known {
            self.check_every_room(shared);
        }
        // Each relay lists those that follow it in a ring, so its clients do not all fall back on the same one.
        relays.retain(|relay| relay.address != own.address);
        relays.sort_by_key(|relay| (relay.address < own.address, relay.address.clone()));
        let others =
            Vec::from_iter(relays.iter().take(RelayAddress::MAX_LISTED).flat_map(RelayAddress::encode));
        if std::mem::replace(&mut *lock(&self.other_relays), others.clone()) != others {
            for room in shared.all_rooms() {
                room.change(shared, |room, context| {
                    room.send_to_all(Capabilities::REDIRECTS, Frame::Relays(&others), context)
                })
                .await;
            }
        }
        Ok(())
    }

    fn check_every_room(&self, shared: &Shared) {
        shared.all_rooms().iter().for_each(|room| self.room_changed(room.name()));
    }

    async fn keep_records(&self, shared: &Shared) {
        loop {
            sleep(SAVE_INTERVAL).await;
            // What fails is not kept for later. After an outage every room is checked, and other records expire.
            let names = Vec::from_iter(lock(&self.changed).drain());
            for names in names.chunks(ROOMS_PER_CALL) {
                _ = self.save(names, shared).await;
            }
        }
    }

    async fn save(&self, names: &[String], shared: &Shared) -> Result<(), DirectoryError> {
        let (mut open, mut closed) = (Vec::new(), Vec::new());
        for name in names {
            match shared.room(name) {
                Some(room) => open.push(room),
                None => closed.push(name.clone()),
            }
        }
        if !closed.is_empty() {
            self.directory.release(&closed).await?;
        }
        if open.is_empty() {
            return Ok(());
        }
        let placements = self.directory.save(&records_of(&open).await).await?;
        for (room, placement) in open.iter().zip(placements) {
            match placement {
                Some(Placement::Here(claim)) => room.confirm(claim, shared).await,
                Some(Placement::Elsewhere(relay)) => {
                    tracing::warn!(room = room.name(), owner = relay.address, "another relay has this room");
                    room.send_everyone_away(Some(&relay), shared).await;
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Takes the relay out of the cluster. Returns the new relay of each room, by its name.
    pub async fn leave(&self, shared: &Shared) -> HashMap<String, RelayAddress> {
        let records = records_of(&shared.all_rooms()).await;
        let placements = self.directory.leave(&records).await;
        let placements =
            placements.inspect_err(|error| tracing::error!(%error, "the rooms cannot be handed over"));
        let new_home = |(record, placement): (RoomRecord, _)| match placement {
            Some(Placement::Elsewhere(relay)) => Some((record.name, relay)),
            _ => None,
        };
        records.into_iter().zip(placements.unwrap_or_default()).filter_map(new_home).collect()
    }
}

async fn records_of(rooms: &[Arc<SharedRoom>]) -> Vec<RoomRecord> {
    let mut records = Vec::new();
    for room in rooms {
        let record = room.read(|state| RoomRecord {
            name: room.name().into(),
            players: state.roster().players().len(),
            properties: state.roster().encode_room_properties(),
        });
        records.push(record.await);
    }
    records
}
