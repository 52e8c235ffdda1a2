// Custom selects from react-select, and a calendar from react-datepicker.
import { useState } from 'react';
import DatePicker from 'react-datepicker';
import 'react-datepicker/dist/react-datepicker.css';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';

const options = (...labels) => labels.map((label) => ({ label, value: label }));
const FLAVOURS = options('Almond', 'Banana', 'Cherry', 'Coffee', 'Lemon', 'Mango', 'Mint', 'Peach', 'Plum', 'Vanilla');
const TOPPINGS = options('Nuts', 'Sprinkles', 'Syrup');

function App() {
  const [flavour, setFlavour] = useState(null);
  const [toppings, setToppings] = useState([]);
  const [arrival, setArrival] = useState(new Date(2031, 2, 9));
  const [departure, setDeparture] = useState(null);
  window.state = {
    flavour: flavour?.value,
    toppings: toppings.map(({ value }) => value),
    arrival: arrival?.toDateString(),
    departure: departure?.toDateString(),
  };

  return (
    <main style={{ width: 420, marginLeft: 100 }}>
      <label htmlFor="flavour">Flavour</label>
      <Select inputId="flavour" options={FLAVOURS} value={flavour} onChange={setFlavour} />
      <label htmlFor="toppings">Toppings</label>
      <Select inputId="toppings" isMulti options={TOPPINGS} value={toppings} onChange={setToppings} />
      <p>
        <label htmlFor="arrival">Arrival</label>
      </p>
      <DatePicker id="arrival" selected={arrival} onChange={setArrival} />
      <p>
        <label htmlFor="departure">Departure</label>
      </p>
      <DatePicker id="departure" selected={departure} onChange={setDeparture} />
    </main>
  );
}

createRoot(document.querySelector('#app')).render(<App />);
