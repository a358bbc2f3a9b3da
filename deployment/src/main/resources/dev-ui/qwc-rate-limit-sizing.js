import { html } from 'lit';
import { RateLimitPage, number, percent, seconds } from './rate-limit-page.js';

const POLICY_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** From a day's traffic to a property line. */
class Sizing extends RateLimitPage {
    static properties = { policy: { state: true } };

    connectedCallback() {
        super.connectedCallback();
        this.policy = 'api';
        this.change({ users: 1000000, requestsEach: 50, peakFactor: 2, seconds: 5, queue: false, offeredPerSecond: 2314 });
    }

    ask(form) {
        return this.rpc.size({ form });
    }

    render() {
        return html`<section>
                <h3>Traffic</h3>
                <div class="row">
                    ${this.numberField('Daily users', 'users')}
                    ${this.numberField('Requests each', 'requestsEach')}
                    ${this.numberField('Peak factor', 'peakFactor')}
                    ${this.timeField(this.form.queue ? 'Longest wait, s' : 'Burst window, s', 'seconds')}
                    ${this.checkField('Queue instead of refusing', 'queue')}
                    ${this.numberField('Offered load, per s', 'offeredPerSecond')}
                </div>
            </section>
            ${this.answer(this.reply, sizing => html`${this.#limit(sizing)} ${this.#overload(sizing)}`)}`;
    }

    #limit(sizing) {
        const name = this.policy.trim().toLowerCase();
        const line = `quarkus.rate-limit.policies.${name}.global=${sizing.limit}`;
        return html`<section id="limit">
            <h3>Limit</h3>
            <table>
                <tr><th>Average</th><td>${number(sizing.averagePerSecond)}/s</td></tr>
                <tr><th>Rate</th><td>${number(sizing.ratePerSecond)}/s</td></tr>
                <tr><th>${this.form.queue ? 'Queue' : 'Burst'}</th><td>${number(sizing.size)}</td></tr>
            </table>
            <p>${this.form.queue
                ? `The service sees a steady rate, but ${number(sizing.size)} requests may hold their connections while they wait.`
                : `The burst is also the worst instant that the service must survive: ${number(sizing.size)} requests can arrive at once.`}</p>
            <div class="row">
                <label>Policy<input type="text" name="policy" .value=${this.policy} @input=${e => (this.policy = e.target.value)}></label>
                ${POLICY_NAME.test(name)
                    ? html`<p><code>${line}</code></p> <button @click=${() => navigator.clipboard.writeText(line)}>Copy</button>`
                    : html`<p role="alert">A policy's name is up to 64 letters, digits, dashes and underscores, and starts with a letter or digit.</p>`}
            </div>
        </section>`;
    }

    #overload({ overload }) {
        const fate = this.form.queue ? 'The queue is full' : 'The bucket is empty';
        return html`<section id="overload">
            <h3>Under the offered load</h3>
            <p>${overload
                ? `${fate} after ${seconds(overload.seconds)}. From then on, ${percent(overload.refusedShare)} of requests are refused.`
                : 'The rate keeps up, and nothing is refused.'}</p>
        </section>`;
    }
}

customElements.define('qwc-rate-limit-sizing', Sizing);
