// `motionsync/acmi` in each browser, and the globe viewer in Chromium.

import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { launch as run } from '../../example/servers.mjs';
import { targetFolder } from '../../scripts/cargo.mjs';
import { MARKUP, motionsync, saved, sortie, startHost } from '../node/recordings.mjs';
import { BROWSERS, launch, open, serve, until, WEB, WITH_WEBGL } from './rig.mjs';

const file = saved('sortie.txt.acmi', sortie());

for (const name of BROWSERS) {
  test(`in ${name}, old pages go to a private file that dispose deletes`, async (context) => {
    const [browser, server] = [await launch(name), await serve(WEB)];
    context.after(() => (server.close(), browser.close()));
    const { page, errors } = await open(browser, `${server.url}/test/browser/blank.html`);
    const outcome = await page.evaluate(async (text) => {
      const { Playback } = await import('/dist/acmi.js');
      const playback = await Playback.open(new Blob([text]), { memoryBytes: 0 });
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('motionsync-pages');
      const files = async () => (await Array.fromAsync(folder.keys())).length;
      const altitudes = [];
      for (const at of [19_000.5, 2.5, 9000])
        altitudes.push((await playback.seek(at)).objects[0].transform.alt);
      const [{ shots }, kept] = [await playback.debrief(), await files()];
      await playback.dispose();
      return [altitudes, shots[0].summary, kept, await files()];
    }, sortie(20_000));
    assert.deepEqual([outcome, errors], [[[191_005, 1025, 91_000], 'Alpha kills Bravo (AIM-120)', 1, 0], []]);
  });
}

describe('the globe viewer', () => {
  let browser, viewer, page, errors;
  const text = (selector) => page.$eval(selector, (element) => element.textContent);
  const sees = (selector, pattern) =>
    page.waitForFunction(
      (it, source) => new RegExp(source).test(document.querySelector(it).innerText),
      { polling: 100 },
      selector,
      pattern.source,
    );
  const waitFor = (expression) => page.waitForFunction(expression, { polling: 100 });
  const seek = (at) =>
    page.$eval('#seek', (it, at) => ((it.value = at), it.dispatchEvent(new Event('input'))), at);
  const press = (selector) => page.$eval(selector, (button) => button.click());
  const shownTime = () => page.$eval('#seek', (slider) => slider.valueAsNumber);

  before(async () => {
    const env = { ...process.env, MOTIONSYNC_BIN: dirname(motionsync) };
    viewer = run(process.execPath, [join(WEB, 'viewer/start.mjs'), '--port', '0'], { env });
    let said = '';
    viewer.lines.on('line', (line) => (said += `${line}\n`));
    const [, url] = await until(() => said.match(/Open (\S+)/));
    // WebGL in software is slow, so the window is small and the waits are long.
    browser = await launch('chromium', { ...WITH_WEBGL, defaultViewport: { width: 820, height: 520 } });
    ({ page, errors } = await open(browser, url, (page) => page.setDefaultTimeout(120_000)));
    await page.evaluate(`import('/main.ts').then(({ objects }) => void (window.objects = objects))`);
  });
  after(() => Promise.all([browser?.close(), viewer?.stop()]));

  test('names a file that is not ACMI', async () => {
    await (await page.$('#file')).uploadFile(saved('track.gpx', '<gpx>'));
    await sees('#notice', /ACMI.* \(track\.gpx\)/);
  });

  test('opens a file, plays, seeks and debriefs it', async () => {
    await (await page.$('#file')).uploadFile(file);
    await waitFor(`document.querySelector('#seek').valueAsNumber > 0.2 && objects.drawn.size > 0`);
    await press('#play');
    await sees('#play', /Play/);
    await seek(25);
    await sees('#labels', /Alpha\s+1,250 m/);
    assert.deepEqual([await text('#clock'), await text('#length')], ['0:25.0', 'of 10:00 · 08:00:25 UTC']);
    await page.select('#selected', '0');
    await page.select('#other', '1');
    await page.select('#units', 'aviation');
    await sees('#separation', /4\.61 nm\s+Bearing\s+090°/);
    // While it is paused, Cesium comes to rest.
    await page.evaluate(`void objects.scene.postRender.addEventListener(() => (window.idleFrames = 0))`);
    await page.waitForFunction(`(window.idleFrames = (window.idleFrames ?? 0) + 1) > 20`, { polling: 'raf' });
    mkdirSync(join(targetFolder(), 'screenshots'), { recursive: true });
    await page.screenshot({ path: join(targetFolder(), 'screenshots/globe.png') });
    assert.ok((await text('#selected')).includes(MARKUP));
    assert.equal(await page.$('main > :not(#globe) img, aside img'), null);

    // The seek removes Bravo and the missile, and leaves what Cesium draws for the others as it is.
    await page.evaluate(`void (window.bodies = [...objects.drawn.values()].map(({ body }) => body))`);
    await sees('#log', /Alpha kills Bravo \(AIM-120\)/);
    assert.match(await text('#log li:nth-child(2) [title=Inferred]'), /Alpha kills Bravo/);
    await press('#log li:nth-child(2) button');
    await sees('#clock', /0:30\.0/);
    assert.deepEqual(
      await page.evaluate(`[...objects.drawn.values()].map(({ body }) => bodies.indexOf(body))`),
      [0, 2],
    );

    await seek(500);
    await press('#speeds [value="64"]');
    await press('#play');
    await sees('#clock', /10:00\.0/);
    await sees('#play', /Play/);
  });

  test('follows a live host, rewinds, returns to live, and shows a new mission on its own clock', async (context) => {
    const host = await startHost(file, ['--speed', '4']);
    context.after(host.stop);
    await page.$eval('#address', (field, url) => (field.value = url), host.url);
    await press('#connect button');
    const isLive = `document.querySelector('#live').ariaPressed === 'true'`;
    await waitFor(`${isLive} && document.querySelector('#seek').valueAsNumber > 31`);
    await sees('#log', /Alpha kills Bravo/);
    await seek(2);
    await waitFor(`!(${isLive}) && objects.drawn.has(1)`);
    const rewound = await shownTime();
    await waitFor(`document.querySelector('#seek').valueAsNumber > ${rewound}`);
    await press('#live');
    await waitFor(`${isLive} && !objects.drawn.has(1)`);

    await host.stop();
    await sees('#status', /Reconnecting/);
    const next = await startHost(
      saved('next.acmi', sortie(3).replace('T08', 'T17')),
      [],
      new URL(host.url).host,
    );
    context.after(next.stop);
    await sees('#transport', /0:03\.0\s+of 0:03 · 17:00:03 UTC[^]*Episode 2 of 2/);
  });

  test('logs no error, and asks no other host for anything', async () => {
    assert.deepEqual(
      errors.filter((error) => !error.includes('WebSocket')),
      [],
    );
    const foreign = `performance.getEntriesByType('resource').map(({ name }) => name)
      .filter((name) => new URL(name).origin !== location.origin)`;
    assert.deepEqual(await page.evaluate(foreign), []);
  });
});
