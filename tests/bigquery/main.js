// node main.js FOLDER: serves until it is told to end. Leaves key.json in the folder, and then the URL to connect with.
import { renameSync, writeFileSync } from 'node:fs';
import { PROJECT, StandIn } from './server.js';

const folder = process.argv[2];
process.on('SIGTERM', () => process.exit());
const { authority, endpoint, warehouse } = await StandIn.start();
warehouse.datasets.set(`${PROJECT}:downframe`, new Map());
writeFileSync(`${folder}/key.json`, JSON.stringify(authority.key));
const options = new URLSearchParams({ credentials_path: `${folder}/key.json`, api_endpoint: endpoint });
writeFileSync(`${folder}/url.new`, `bigquery://${PROJECT}/downframe?${options}`);
renameSync(`${folder}/url.new`, `${folder}/url`);
