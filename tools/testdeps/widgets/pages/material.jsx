// React-controlled inputs, a portalled select, a menu and a modal dialog, from Material UI.
import * as M from '@mui/material';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

function App() {
  const [state, setState] = useState({
    name: 'Visitor',
    code: '',
    notes: '',
    plan: 'Basic',
    city: null,
    news: false,
    dark: false,
    pay: 'card',
    volume: 30,
    stars: 2,
    tab: 0,
    sorted: '',
    deleted: false,
  });
  const [menu, setMenu] = useState(null);
  const [asking, setAsking] = useState(false);
  const set = (change) => setState((earlier) => ({ ...earlier, ...change }));
  const text = (key) => ({ value: state[key], onChange: (event) => set({ [key]: event.target.value }) });
  const flag = (key) => ({ checked: state[key], onChange: (event) => set({ [key]: event.target.checked }) });
  window.state = state;

  return (
    <M.Stack component="main" spacing={2} sx={{ width: 420 }}>
      <M.Tabs value={state.tab} onChange={(_, tab) => set({ tab })} aria-label="Sections">
        <M.Tab label="Profile" />
        <M.Tab label="Billing" />
      </M.Tabs>
      <M.TextField label="Full name" required {...text('name')} />
      <M.TextField
        label="Voucher"
        helperText="Capitals only"
        value={state.code}
        onChange={(event) => set({ code: event.target.value.toUpperCase() })}
      />
      <M.TextField label="Notes" multiline {...text('notes')} />
      <M.TextField label="Plan" select {...text('plan')}>
        {['Basic', 'Team', 'Enterprise'].map((plan) => (
          <M.MenuItem key={plan} value={plan}>
            {plan}
          </M.MenuItem>
        ))}
      </M.TextField>
      <M.Autocomplete
        options={['Lima', 'Lisbon', 'Oslo']}
        value={state.city}
        onChange={(_, city) => set({ city })}
        renderInput={(props) => <M.TextField {...props} label="City" />}
      />
      <M.FormControlLabel label="Send me news" control={<M.Checkbox {...flag('news')} />} />
      <M.FormControlLabel label="Dark mode" control={<M.Switch {...flag('dark')} />} />
      <M.FormControl>
        <M.FormLabel id="pay">Payment</M.FormLabel>
        <M.RadioGroup row aria-labelledby="pay" {...text('pay')}>
          <M.FormControlLabel value="card" label="Card" control={<M.Radio />} />
          <M.FormControlLabel value="invoice" label="Invoice" control={<M.Radio />} />
        </M.RadioGroup>
      </M.FormControl>
      <M.Slider aria-label="Volume" value={state.volume} onChange={(_, volume) => set({ volume })} />
      <M.Rating name="stars" value={state.stars} onChange={(_, stars) => set({ stars })} />
      <M.Accordion>
        <M.AccordionSummary>Advanced</M.AccordionSummary>
        <M.AccordionDetails>
          <M.Link href="#export">Export my data</M.Link>
        </M.AccordionDetails>
      </M.Accordion>
      <M.Pagination count={9} />
      <M.Button onClick={(event) => setMenu(event.currentTarget)}>Sort</M.Button>
      <M.Menu anchorEl={menu} open={!!menu} onClose={() => setMenu(null)}>
        {['Newest', 'Oldest'].map((sorted) => (
          <M.MenuItem key={sorted} onClick={() => (set({ sorted }), setMenu(null))}>
            {sorted}
          </M.MenuItem>
        ))}
      </M.Menu>
      <M.Button onClick={() => setAsking(true)}>Delete</M.Button>
      <M.Dialog open={asking}>
        <M.DialogTitle>Delete the account?</M.DialogTitle>
        <M.DialogActions>
          <M.Button onClick={() => setAsking(false)}>Keep</M.Button>
          <M.Button onClick={() => (set({ deleted: true }), setAsking(false))}>Delete</M.Button>
        </M.DialogActions>
      </M.Dialog>
    </M.Stack>
  );
}

createRoot(document.querySelector('#app')).render(<App />);
