import '../style/shared.css';
