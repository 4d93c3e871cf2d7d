import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { RemotePlayers } from 'motionsync';

import { at, east, near, play, refuses } from './rig.mjs';

const camelCase = (name) => name.replace(/_./g, (joint) => joint[1].toUpperCase());

/** The settings in the first column of a table of the manual. */
function documented(page, heading) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), 'utf8');
  const table = text.slice(text.indexOf(`\n| ${heading} |`) + 1).split('\n\n')[0];
  const cells = table.split('\n').map((row) => row.split('|')[1] ?? '');
  return cells.slice(2).flatMap((cell) => [...cell.matchAll(/`(\w+)`/g)].map(([, name]) => camelCase(name)));
}

test('every setting of the manual is known in camelCase', () => {
  const [settings, limits] = [documented('tuning.md', 'Setting'), documented('messages.md', '`Limits`')];
  assert.ok(settings.length > 20 && limits.length > 8);
  const unset = (names) => Object.fromEntries(names.map((name) => [name, undefined]));
  new RemotePlayers({ ...unset(settings), limits: unset(limits) });
});

test('every number reaches the setting of its name', () => {
  const numbers = documented('tuning.md', 'Setting').filter((name) =>
    /Ms$|Second|Dist|Thres|Dura|^delay/.test(name),
  );
  assert.ok(numbers.length > 12);
  for (const name of numbers) {
    refuses(() => new RemotePlayers({ [name]: -2.5 }), 'BAD_CONFIG', new RegExp(`^\`${name}\` is -2.5`));
  }
});

test('a wrong setting is named, and the old ones stay', () => {
  const players = new RemotePlayers({ localId: 'me' });
  refuses(() => players.setConfig({ hard_snap_distance: 1 }), 'BAD_CONFIG', /nearest is `hardSnapDistance`/);
  refuses(() => players.setConfig({ dealy: 1 }), 'BAD_CONFIG', /`dealy`.*`delay`/);
  refuses(() => players.setConfig({ preset: 'fast' }), 'BAD_CONFIG', /responsive or balanced or smooth/);
  refuses(() => players.setConfig({ delay: '150' }), 'BAD_CONFIG', /`delay`/);
  refuses(() => players.setConfig({ wrapX: 800 }), 'BAD_CONFIG', /two numbers/);
  refuses(() => players.setConfig({ wrapY: [5, 5] }), 'BAD_CONFIG', /wrapY/);
  refuses(() => players.setConfig({ limits: { maxPoints: -1 } }), 'BAD_CONFIG', /maxPoints/);
  assert.equal(players.ingest(at('me', 0)), 'localPlayer');
});

test('choices take effect', () => {
  const after = (config, message = east) => {
    const players = new RemotePlayers(config);
    play(players, 0, 3000, (tick, now) => players.ingest(message('a', tick), now));
    return players.get('a');
  };
  const diagonal = (id, tick) => at(id, -14 * tick, -15 * tick);
  assert.ok(after({ preset: 'responsive' }).x > after({}).x && after({}).x > after({ preset: 'smooth' }).x);
  near(after({ delay: 400 }).x, 520, 5);
  near(after({ delay: 400, wrapX: [0, 500] }).x, 20, 5);
  assert.equal(after({ wrapY: [10, 20] }).y, 17);
  assert.equal(after({ spawn: 'onJoin' }), undefined);
  assert.equal(after({ timestamps: 'ignore' }).dataTime, undefined);
  assert.equal(after({ v1Reading: 'orders' }, diagonal).motionState, 'onPath');
  const facings = [{}, { facings: 'two' }, { facings: 'eight' }, { directionBias: [0.5, 0] }];
  assert.deepEqual(
    facings.map((config) => after(config, diagonal).facing),
    ['up', 'left', 'upLeft', 'left'],
  );
});

test('one entity can have its own settings', () => {
  const players = new RemotePlayers({ delay: 150 });
  players.setConfigFor('b', { delay: 400 });
  play(players, 0, 3000, (tick, now) => ['a', 'b'].forEach((id) => players.ingest(east(id, tick), now)));
  near(players.get('a').x - players.get('b').x, 50, 3);
  players.setConfigFor('b', null);
  assert.equal(players.statsFor('b').delayMs, 150);
});
