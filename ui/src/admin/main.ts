import '../style/shared.css';
import '../style/top.css';
