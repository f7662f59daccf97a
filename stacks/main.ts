import { App } from 'cdktf';
import { DevStack } from './dev';
import { ProdStack } from './prod';

const app = new App();
new DevStack(app, 'dev');
new ProdStack(app, 'prod');
app.synth();
